// node:stream/web.
import * as classes from '#web_streams/index';

export default { ...classes };
