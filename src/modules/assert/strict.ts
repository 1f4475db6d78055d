export { strict as default } from './index';
