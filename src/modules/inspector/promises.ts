import inspector from './index';

export default { ...inspector };
