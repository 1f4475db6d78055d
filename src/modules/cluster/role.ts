/** Set at start-up in a cluster worker, to its `node:cluster`. */
export const role: { ofWorker?: object } = {};
