'use strict';

// Slow on purpose: it stands for any long computation.
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

module.exports = fibonacci;
