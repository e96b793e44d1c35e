import { ApiError } from "./api.js";

/** Loads a library when a page first needs it. The library defines a global, such as Chart. */
export const library = (name) =>
  import(`../lib/${name}.js`).catch((cause) => {
    throw new ApiError({ code: "NOT_LOADED", message: cause.message });
  });
