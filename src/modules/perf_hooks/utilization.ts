export interface Utilization {
  idle: number;
  active: number;
  utilization: number;
}

/** `eventLoopUtilization`, for a loop that has so far been idle and active for these times. */
export function utilization(
  [idle, active]: [number, number],
  later?: Utilization,
  earlier?: Utilization,
): Utilization {
  if (idle + active === 0) return { idle: 0, active: 0, utilization: 0 };
  const [end, start] = earlier && later ? [later, earlier] : [{ idle, active }, later];
  const span = { idle: end.idle - (start?.idle ?? 0), active: end.active - (start?.active ?? 0) };
  return { ...span, utilization: span.active / (span.idle + span.active) };
}
