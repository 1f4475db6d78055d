import { createMappings } from '#binding/source_map';
import { checkObject } from '#internal/arguments';

export interface Payload {
  mappings?: string;
  sourceRoot?: string;
  sources?: string[];
  sourcesContent?: Array<string | null>;
  names?: string[];
  sections?: Array<{ offset: { line: number; column: number }; map: Payload }>;
}

export interface MapEntry {
  generatedLine?: number;
  generatedColumn?: number;
  originalSource?: string;
  originalLine?: number;
  originalColumn?: number;
  name?: string;
}

export interface Origin {
  name?: string;
  fileName?: string;
  lineNumber?: number;
  columnNumber?: number;
}

export class SourceMap {
  readonly #payload: string;
  readonly #lineLengths: number[] | undefined;
  readonly #mappings = createMappings();
  #sources: string[] = [];
  #names: string[] = [];

  constructor(payload: Payload, options: { lineLengths?: number[] } = {}) {
    checkObject(payload, 'payload');
    this.#payload = JSON.stringify(payload);
    this.#lineLengths = options.lineLengths?.slice();
    for (const { offset, map } of payload.sections ?? [
      { offset: { line: 0, column: 0 }, map: payload },
    ]) {
      this.#mappings.add(
        map.mappings ?? '',
        offset.line,
        offset.column,
        this.#sources.length,
        this.#names.length,
      );
      this.#sources = this.#sources.concat(map.sources ?? []);
      this.#names = this.#names.concat(map.names ?? []);
    }
  }

  get payload(): Payload {
    return JSON.parse(this.#payload);
  }

  get lineLengths(): number[] | undefined {
    return this.#lineLengths?.slice();
  }

  /** Lines and columns count from zero. */
  findEntry(line: number, column: number): MapEntry {
    const found = this.#mappings.find(line | 0, column | 0);
    if (found === undefined) return {};
    const [generatedLine, generatedColumn, source, originalLine, originalColumn, name] = found;
    if (source < 0) return { generatedLine, generatedColumn };
    const originalSource = this.#sources[source];
    return {
      generatedLine,
      generatedColumn,
      originalSource,
      originalLine,
      originalColumn,
      name: this.#names[name],
    };
  }

  /** Lines and columns count from one. */
  findOrigin(line: number, column: number): Origin {
    const entry = this.findEntry(line - 1, column - 1) as Required<MapEntry>;
    if (entry.originalSource === undefined) return {};
    return {
      name: entry.name,
      fileName: entry.originalSource,
      lineNumber: entry.originalLine + line - entry.generatedLine,
      columnNumber: entry.originalColumn + column - entry.generatedColumn,
    };
  }
}
