'use strict';

const history = [];

function loadRows(count) {
  return Array.from({ length: count }, (_, id) => ({ id, tags: [`tag ${id}`] }));
}

require('./serve.js')({
  faulty: () => history.push(loadRows(40_000)),
  cured: () => loadRows(100).length,
});
