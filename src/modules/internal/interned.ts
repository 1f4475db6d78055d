/** The engine's one copy of the string, which compares with others by identity. */
export const interned = (text: string): string => Object.keys({ [text]: 0 })[0];

const LONGEST_KEY = 32;
const recent: string[] = new Array(256).fill('');
let misses = 0;

/**
 * The same text, interned if it keeps coming. Where code always stores under one name, but has cut
 * that name out of other text, the engine's cache misses every time, at ten times the cost.
 */
export function asKey(text: string): string {
  const { length } = text;
  if (length === 0 || length > LONGEST_KEY) return text;
  const slot = (text.charCodeAt(0) * 31 + text.charCodeAt(length - 1) * 7 + length) & 255;
  if (recent[slot] === text) return recent[slot];
  // Interning is dear, so names that never repeat seldom pay for it.
  misses = (misses + 1) % 61;
  if (misses === 0) recent[slot] = interned(text);
  return text;
}
