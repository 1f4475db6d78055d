// `--env-file` and `process.loadEnvFile`.
import { readText } from '#binding/resolver';
import { optionList } from '#internal/options';
import { writeDescriptor } from './output';

const INVALID_ARGUMENT_EXIT_CODE = 9;

/** A variable that is already set keeps its value. */
function applyEnv(variables: object): void {
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}

function readEnvFile(path: unknown): object {
  const file = require('#fs/arguments').toPath(path);
  const variables = require('#util/env_file').parseEnv(readText(file));
  for (const [name, value] of Object.entries(variables)) {
    if (value.includes('\uFFFD'))
      process.emitWarning(`${name} in ${file} is not UTF-8, and has lost characters`);
  }
  return variables;
}

export function loadEnvFile(path?: unknown): void {
  applyEnv(readEnvFile(path ?? '.env'));
}

/** A later file wins over an earlier one, and the real environment over both. */
export function loadEnvFiles(): void {
  const variables = {};
  for (const name of ['--env-file-if-exists', '--env-file']) {
    for (const file of optionList(name)) {
      try {
        Object.assign(variables, readEnvFile(file));
      } catch (error) {
        const isMissing = (error as { code?: string }).code === 'ENOENT';
        if (isMissing && name !== '--env-file') {
          writeDescriptor(2, `${file} not found. Continuing without it.\n`);
          continue;
        }
        const cause = isMissing ? 'not found' : (error as Error).message;
        writeDescriptor(2, `${process.argv0}: ${file}: ${cause}\n`);
        process.reallyExit(INVALID_ARGUMENT_EXIT_CODE);
      }
    }
  }
  applyEnv(variables);
}
