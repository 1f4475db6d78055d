// There is no REPL. The module loads, since tools such as ts-node import it whether or not they
// start one.
import { notProvided } from '#internal/errors';
import { builtinModules } from '#module/builtins';

class Recoverable extends SyntaxError {
  declare err: unknown;

  constructor(cause: unknown) {
    super();
    this.err = cause;
  }
}

function REPLServer(): never {
  throw notProvided('a REPL');
}

export default {
  REPLServer,
  start: REPLServer,
  Recoverable,
  builtinModules: builtinModules.filter((name) => !/^_|:/.test(name)),
  REPL_MODE_SLOPPY: Symbol('repl-sloppy'),
  REPL_MODE_STRICT: Symbol('repl-strict'),
};
