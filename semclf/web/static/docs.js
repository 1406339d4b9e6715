import { authorization } from "./common.js";

SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  tryItOutEnabled: true,
  requestInterceptor: (request) => ({ ...request, headers: { Authorization: authorization(), ...request.headers } }),
});
