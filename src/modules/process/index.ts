import { process } from './object';

export default process;
