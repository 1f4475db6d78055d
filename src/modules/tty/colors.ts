// How many colours a terminal shows, going by its environment. A depth is in bits.
import { checkInteger } from '#internal/arguments';

type Env = Record<string, string | undefined>;

const FORCED_DEPTHS: Record<string, number> = { '': 4, 1: 4, true: 4, 2: 8, 3: 24 };
const CI_DEPTHS = Object.entries({
  APPVEYOR: 8,
  BUILDKITE: 8,
  CIRCLECI: 24,
  DRONE: 8,
  GITEA_ACTIONS: 24,
  GITHUB_ACTIONS: 24,
  GITLAB_CI: 8,
  TRAVIS: 8,
});
const TRUE_COLOR_TERMINAL = /truecolor|^(?:mosh|rxvt-unicode-24bit|terminator|xterm-kitty)$/;
const COLOR_TERMINAL =
  /ansi|color|linux|direct|^(?:rxvt|screen|xterm|vt100|vt220|con\d*x\d)|^(?:eterm|cons25|console|cygwin|dtterm|gnome|hurd|jfbterm|konsole|kterm|mlterm|putty|st)$/;

let hasWarned = false;

function warnOfIgnored(env: Env): void {
  const ignored = ['NODE_DISABLE_COLORS', 'NO_COLOR'].filter((name) => env[name]);
  if (hasWarned || ignored.length === 0) return;
  hasWarned = true;
  process.emitWarning(
    `The '${ignored.join("' and '")}' env is ignored due to the 'FORCE_COLOR' env being set.`,
    'Warning',
  );
}

function depthOfProgram(env: Env): number | undefined {
  const name = env.TERM_PROGRAM;
  if (name === 'iTerm.app') return /^(?:[0-2]\.|$)/.test(env.TERM_PROGRAM_VERSION ?? '') ? 8 : 24;
  if (name === 'HyperTerm' || name === 'MacTerm') return 24;
  return name === 'Apple_Terminal' ? 8 : undefined;
}

function depthOfTerminal({ TERM = '', COLORTERM }: Env): number {
  const name = TERM.toLowerCase();
  if (COLORTERM === 'truecolor' || COLORTERM === '24bit' || TRUE_COLOR_TERMINAL.test(name))
    return 24;
  if (name.startsWith('xterm-256')) return 8;
  return COLOR_TERMINAL.test(name) || COLORTERM ? 4 : 1;
}

export function getColorDepth(env: Env = process.env): number {
  if (env.FORCE_COLOR !== undefined) {
    if (!Object.hasOwn(FORCED_DEPTHS, env.FORCE_COLOR)) return 1;
    warnOfIgnored(env);
    return FORCED_DEPTHS[env.FORCE_COLOR];
  }
  if (env.NODE_DISABLE_COLORS || env.NO_COLOR || env.TERM === 'dumb') return 1;
  if (env.TMUX) return 24;
  if ('TF_BUILD' in env && 'AGENT_NAME' in env) return 4;
  if ('CI' in env) {
    return CI_DEPTHS.find(([name]) => name in env)?.[1] ?? (env.CI_NAME === 'codeship' ? 8 : 1);
  }
  if (env.TEAMCITY_VERSION !== undefined) {
    return /^(?:9\.0*[1-9]\d*|\d{2,})\./.test(env.TEAMCITY_VERSION) ? 4 : 1;
  }
  return depthOfProgram(env) ?? depthOfTerminal(env);
}

export function hasColors(count?: number | Env, env?: Env): boolean {
  if (env === undefined && (count === undefined || (typeof count === 'object' && count !== null))) {
    return getColorDepth(count) >= 4;
  }
  checkInteger(count, 'count', 2);
  return count <= 2 ** getColorDepth(env);
}
