import { absentMembers } from '#internal/absent';

export default {
  ...absentMembers('trace_events', 'createTracing'),
  getEnabledCategories: (): undefined => undefined,
};
