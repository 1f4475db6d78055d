import { posix } from './index';

export default posix;
