import * as values from '#binding/fs_constants';

export const constants: typeof values = Object.assign(Object.create(null), values);
Object.freeze(constants);
