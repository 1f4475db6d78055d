import { ClientRequest } from '#http/client';

export default { ClientRequest };
