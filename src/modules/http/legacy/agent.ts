import { Agent, agents } from '#http/agent';

export default Object.assign(agents, { Agent });
