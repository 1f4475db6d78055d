declare module 'whatwg-url' {
  const whatwg: {
    URL: new (input: string, base?: string) => Record<string, string>;
  };
  export default whatwg;
}
