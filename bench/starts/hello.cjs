// Start and print a line
console.log('hello');
