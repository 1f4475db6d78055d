// node:punycode.
import { warningOutsidePackages } from '#internal/application_warning';
import * as codec from './codec';

warningOutsidePackages(
  'DEP0040',
  'The `punycode` module is deprecated. Please use a userland alternative instead.',
)(undefined);

export default { version: '2.1.0', ...codec };
