// Services assign Bluebird to `Promise`, and fake timers replace `Date`. The build binds both names
// in every unit to these, which the snapshot holds from before any script ran.
export default { Promise, Date };
