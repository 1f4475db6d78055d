import { absentMembers } from '#internal/absent';

export default absentMembers('wasi', 'WASI');
