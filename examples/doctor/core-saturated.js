// The cure is not in the code: `spindle serve core-saturated.js` runs it on every core.
'use strict';

function render() {
  const end = performance.now() + 1;
  while (performance.now() < end);
  return 'a page that takes a millisecond';
}

require('./serve.js')({ faulty: render, cured: render });
