// Services assign Bluebird to `Promise`, fake timers replace `Date`, and tests stub `process`. The
// build binds these names in every unit to what the snapshot holds from before any script ran.
// process/object.ts fills `process` in.
export default { Promise, Date, process: {} };

export const AsyncIteratorPrototype: object = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);
