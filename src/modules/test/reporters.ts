import { absentMembers } from '#internal/absent';

export default absentMembers('node:test/reporters', 'dot junit lcov spec tap');
