export function emitBeforeExit(): void {}
export function finish(): void {}
