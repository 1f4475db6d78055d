import { Channel, channel, hasSubscribers, subscribe, unsubscribe } from './channel';
import { BoundedChannel, boundedChannel, tracingChannel } from './tracing';

export { Channel, channel, tracingChannel };
export default {
  channel,
  hasSubscribers,
  subscribe,
  tracingChannel,
  unsubscribe,
  boundedChannel,
  Channel,
  BoundedChannel,
};
