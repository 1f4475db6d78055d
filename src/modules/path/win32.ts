import { win32 } from './index';

export default win32;
