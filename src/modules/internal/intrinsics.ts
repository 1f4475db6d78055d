// Services assign Bluebird to `Promise`, fake timers replace `Date`, and tests stub `process`. The
// build binds these names in every unit to what the snapshot holds from before any script ran.

// Node's `process` is an instance of a constructor with this name. process/object.ts fills it in.
const Constructor = { process: class {} }.process;

export default { Promise, Date, process: new Constructor() };
