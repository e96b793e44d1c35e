/** The page, its subject and its parameters, from an address such as #/cubes/sales?tab=history. */
export function currentRoute() {
  const [path, ...search] = location.hash.replace(/^#\/?/, "").split("?");
  const [page, id = ""] = path.split("/");
  // Unlike decodeURIComponent, this does not throw on a truncated address.
  return { page, id: new URLSearchParams(`id=${id}`).get("id"), parameters: new URLSearchParams(search.join("?")) };
}

export function href(path, parameters = {}) {
  const search = new URLSearchParams(parameters).toString();
  return `#/${path}${search && "?"}${search}`;
}

export const cubeHref = (name, parameters) => href(`cubes/${encodeURIComponent(name)}`, parameters);

export const jobHref = (job) => href(`jobs/${encodeURIComponent(job.id)}`);

/** Writes the page's current state into the address. With `step`, Back returns to the previous state. */
export function updateAddress(address, { step = false } = {}) {
  if (address !== location.hash) history[step ? "pushState" : "replaceState"](null, "", address);
}
