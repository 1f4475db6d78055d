import { ChildProcess, spawn } from './child';
import { exec, execFile } from './exec';
import { fork } from './fork';
import { execFileSync, execSync, spawnSync } from './sync';

export { ChildProcess, fork, spawn, spawnSync };
export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
