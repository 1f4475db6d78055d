import { checkArray, checkBoolean, checkObject, checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue, typeError } from '#internal/errors';

interface Option {
  type: 'string' | 'boolean';
  short?: string;
  multiple?: boolean;
  default?: unknown;
}
interface OptionToken {
  kind: 'option';
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}
type Token =
  | OptionToken
  | { kind: 'positional'; index: number; value: string }
  | { kind: 'option-terminator'; index: number };
type Options = Map<string, Option>;

const own = (object: object, key: string): unknown =>
  Object.hasOwn(object, key) ? Reflect.get(object, key) : undefined;

function readOption(name: string, given: unknown): Option {
  const path = `options.${name}`;
  checkObject(given, path);
  const [type, short, multiple, fallback] = ['type', 'short', 'multiple', 'default'].map((key) =>
    own(given, key),
  );
  if (type !== 'string' && type !== 'boolean')
    throw invalidArgType(`${path}.type`, "('string|boolean')", type);
  if (Object.hasOwn(given, 'short')) {
    checkString(short, `${path}.short`);
    if (short.length !== 1)
      throw invalidArgValue(`${path}.short`, short, 'must be a single character');
  }
  if (Object.hasOwn(given, 'multiple')) checkBoolean(multiple, `${path}.multiple`);
  const check: (value: unknown, name: string) => void =
    type === 'string' ? checkString : checkBoolean;
  if (fallback !== undefined && multiple) {
    checkArray(fallback, `${path}.default`);
    for (const [index, item] of fallback.entries()) check(item, `${path}.default[${index}]`);
  } else if (fallback !== undefined) check(fallback, `${path}.default`);
  return { type, short, multiple, default: fallback } as Option;
}

function tokenize(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  const takesValue = (name: string) => options.get(name)?.type === 'string';
  let index = 0;
  let isPastOptions = false;
  const addOption = (name: string, rawName: string, inline?: string) => {
    const at = index;
    const value =
      inline ?? (takesValue(name) && index + 1 < args.length ? args[++index] : undefined);
    const inlineValue = value === undefined ? undefined : inline !== undefined;
    tokens.push({ kind: 'option', name, rawName, index: at, value, inlineValue });
  };
  for (; index < args.length; index++) {
    const arg = args[index];
    if (isPastOptions || arg.length < 2 || arg[0] !== '-') {
      tokens.push({ kind: 'positional', index, value: arg });
    } else if (arg === '--') {
      tokens.push({ kind: 'option-terminator', index });
      isPastOptions = true;
    } else if (arg[1] === '-') {
      const equals = arg.indexOf('=', 3);
      if (equals < 0) addOption(arg.slice(2), arg);
      else addOption(arg.slice(2, equals), arg.slice(0, equals), arg.slice(equals + 1));
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = options.keys().find((long) => options.get(long)?.short === arg[at]) ?? arg[at];
        const inline = (takesValue(name) && arg.slice(at + 1)) || undefined;
        addOption(name, `-${arg[at]}`, inline);
        if (inline) break;
      }
    }
  }
  return tokens;
}

function checkUse(
  token: OptionToken,
  option: Option | undefined,
  allowsPositionals: boolean,
): void {
  const { name, rawName, value } = token;
  if (option === undefined) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw typeError(
      'ERR_PARSE_ARGS_UNKNOWN_OPTION',
      `Unknown option '${rawName}'${allowsPositionals ? hint : ''}`,
    );
  }
  const misuse = (message: string) => typeError('ERR_PARSE_ARGS_INVALID_OPTION_VALUE', message);
  const spelling = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  if (option.type === 'boolean') {
    if (value != null) throw misuse(`Option '${spelling}' does not take an argument`);
  } else if (typeof value !== 'string') {
    throw misuse(`Option '${spelling} <value>' argument missing`);
  } else if (!token.inlineValue && value.length > 1 && value[0] === '-') {
    const example = `'--${name}=-XYZ'${rawName.startsWith('--') ? '' : ` or '${rawName}-XYZ'`}`;
    throw misuse(
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\nTo specify an option argument starting with a dash use ${example}.`,
    );
  }
}

function scriptArguments(): string[] {
  const isEval = process.execArgv.some((arg: string) =>
    /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/.test(arg),
  );
  return process.argv.slice(isEval ? 1 : 2);
}

export function parseArgs(config: object = {}): object {
  const flag = (name: string, fallback: boolean) => {
    const value = own(config, name) ?? fallback;
    checkBoolean(value, name);
    return value;
  };
  const args = own(config, 'args') ?? scriptArguments();
  checkArray(args, 'args');
  const strict = flag('strict', true);
  const allowsPositionals = flag('allowPositionals', !strict);
  const returnsTokens = flag('tokens', false);
  const allowsNegative = flag('allowNegative', false);
  const given = own(config, 'options') ?? {};
  checkObject(given, 'options');
  const options: Options = new Map(
    Object.entries(given).map(([name, option]) => [name, readOption(name, option)]),
  );

  const tokens = tokenize(args as string[], options);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') {
      if (!allowsPositionals) {
        throw typeError(
          'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL',
          `Unexpected argument '${token.value}'. This command does not take positional arguments`,
        );
      }
      positionals.push(token.value);
    } else if (token.kind === 'option') {
      const isNegated = allowsNegative && token.name.startsWith('no-') && token.value === undefined;
      const name = isNegated ? token.name.slice('no-'.length) : token.name;
      const option = options.get(name);
      if (strict)
        checkUse(
          token,
          isNegated && option?.type !== 'boolean' ? options.get(token.name) : option,
          allowsPositionals,
        );
      token.name = name;
      if (name === '__proto__') continue;
      const value = token.value ?? !isNegated;
      if (!option?.multiple) values[name] = value;
      else if (name in values) (values[name] as unknown[]).push(value);
      else values[name] = [value];
    }
  }
  for (const [name, option] of options) {
    if (option.default !== undefined && name !== '__proto__') values[name] ??= option.default;
  }
  return returnsTokens ? { values, positionals, tokens } : { values, positionals };
}
