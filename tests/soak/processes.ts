// What /proc says of a process.
import fs from 'node:fs';

export interface Usage {
  megabytes: number;
  descriptors: number;
}

export function usageOf(pids: number[]): Usage {
  const usage = { megabytes: 0, descriptors: 0 };
  for (const pid of pids) {
    const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
    usage.megabytes += Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) / 1024;
    usage.descriptors += fs.readdirSync(`/proc/${pid}/fd`).length;
  }
  return usage;
}

export const isStopped = (pid: number): boolean =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .every((thread) => /\) T /.test(fs.readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8')));

/** The ports at the far end of a stopped process's TCP connections. */
export function peerPorts(pid: number): Set<number> {
  const folder = `/proc/${pid}/fd`;
  const held = new Set(fs.readdirSync(folder).map((fd) => fs.readlinkSync(`${folder}/${fd}`)));
  // One reading can skip rows, when other sockets close meanwhile.
  const rows = [1, 2, 3].flatMap(() => fs.readFileSync('/proc/net/tcp', 'utf8').split('\n'));
  return new Set(
    rows
      .map((row) => row.trim().split(/\s+/))
      .filter((columns) => held.has(`socket:[${columns[9]}]`))
      .map((columns) => Number.parseInt(columns[2]?.slice(-4) ?? '', 16)),
  );
}
