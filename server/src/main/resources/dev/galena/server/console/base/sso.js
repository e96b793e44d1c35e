const RETURN_TO = "galena.returnTo";

let failure = null;

/** Leaves for the OpenID provider, which sends the browser back by way of the server. */
export function beginSingleSignOn() {
  sessionStorage.setItem(RETURN_TO, location.hash);
  location.assign("api/sso");
}

/** If the browser has just come back, notes how the login went and restores the address that it began at. */
export function finishSingleSignOn() {
  const outcome = new URLSearchParams(location.search).get("sso");
  if (outcome === null) return;
  failure = ["refused", "name", "unavailable"].find((known) => known === outcome);
  history.replaceState(null, "", location.pathname + (sessionStorage.getItem(RETURN_TO) ?? ""));
  sessionStorage.removeItem(RETURN_TO);
}

/** Why the last single sign-on failed, if it did and nobody has logged in since. */
export const singleSignOnFailure = () => failure;

addEventListener("galena:session", () => (failure = null));
