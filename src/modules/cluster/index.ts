import { role } from './role';

export default role.ofWorker ?? require('#cluster/primary').cluster;
