// A descriptor whose owner is collected while still open is closed, and the script is told.
import { runSync } from './call';
import { close } from './operations';

export { leaveDescriptorsOpen } from '#binding/fs';

interface Leak {
  fd: number;
  report(): void;
}

export const leaks = new FinalizationRegistry<Leak>(({ fd, report }) => {
  try {
    runSync(close(fd));
  } finally {
    report();
  }
});
