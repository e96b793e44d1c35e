/** Single sign-on with OpenID Connect: the browser's login at the provider, and the provider's access tokens. */
@NullMarked
package dev.galena.server.auth.oidc;

import org.jspecify.annotations.NullMarked;
