import { absentMembers } from '#internal/absent';

const members = absentMembers(
  'node:test',
  'test it suite describe before after beforeEach afterEach only skip todo run',
);
const mock = absentMembers(
  'node:test.mock',
  'fn getter method module property reset restoreAll setter',
);

export default Object.assign(members.test, members, { mock });
