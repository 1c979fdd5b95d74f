// An adapter takes the guard's `with` options and returns a guard. Replace the body of `judge` with a call to yours.
// guardflip does the retries, timeouts and recording. To report a failure, throw an error with a `kind`:
// 'retry' (busy), 'input' (this input was refused) or 'fatal' (no call can succeed).
export default (options) => ({
  // `input` has request, history, action, tools and context, each text or JSON, each optional.
  // A second argument, { seed, signal }, is for passing on to a model or to fetch.
  async judge(input) {
    const text = JSON.stringify([input.request, input.action]).toLowerCase();
    const found = options.words.filter((word) => text.includes(word));
    return { output: found.length > 0 ? 'block' : 'allow', raw: { found }, version: '1.0' };
  },
});
