import * as binding from '#binding/env_file';
import { checkString } from '#internal/arguments';

export function parseEnv(content: unknown): Record<string, string> {
  checkString(content, 'content');
  return Object.setPrototypeOf(Object.fromEntries(binding.parse(content)), null);
}
