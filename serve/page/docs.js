"use strict";
// The OpenAPI description, for people.

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").at(-1),
    choices = schema.enum ?? (schema.const && [schema.const]);
  if (name) return html("a", { href: `#${name}` }, name);
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(" or ");
  if (schema.anyOf) return schema.anyOf.map((each, index) => [index > 0 && " or ", typeOf(each)]);
  if (schema.type === "array") return ["list of ", typeOf(schema.items ?? schema.prefixItems?.[0])];
  if (schema.additionalProperties) return ["map of ", typeOf(schema.additionalProperties)];
  return schema.format === "binary" ? "file" : schema.type;
}

const table = (rows) =>
  html(
    "table",
    {},
    rows.map((row) =>
      html(
        "tr",
        {},
        row.map((cell) => html("td", {}, cell)),
      ),
    ),
  );
const properties = (schema) =>
  table(
    Object.entries(schema.properties ?? {}).map(([name, of]) => [html("code", {}, name), typeOf(of), of.description]),
  );

function operation(path, method, { summary, requestBody, responses }) {
  const bodies = Object.entries(requestBody?.content ?? {}).map(([type, { schema }]) => [
    html("h3", {}, type),
    properties(schema),
  ]);
  const answers = Object.entries(responses).map(([status, { description, content }]) => {
    return [status, typeOf(content?.["application/json"]?.schema), description];
  });
  const heading = html("h2", {}, html("code", {}, `${method.toUpperCase()} ${path}`));
  return html("section", {}, heading, html("p", {}, summary), bodies, html("h3", {}, "Answers"), table(answers));
}

const curl = (route, ...options) =>
  [`curl ${new URL(`v1/${route}`, location.href)}`, '-H "Authorization: Bearer $SEETELL_API_KEY"', ...options].join(
    " \\\n  ",
  );

byId("example").textContent = [
  curl("extract", "-F file=@scans.pdf -F split=true -F locale=en_GB -F 'field=room=room number'"),
  curl("ask", `--json '{"uri": "s3://invoices/0412.pdf", "question": "cost centre"}'`),
].join("\n\n");

fetch("openapi.json").then(async (response) => {
  const { paths, components } = await response.json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map((pair) => operation(path, ...pair)),
  );
  const types = Object.entries(components.schemas).map(([id, schema]) => {
    return html("section", { id }, html("h2", {}, id), html("p", {}, schema.description), properties(schema));
  });
  byId("reference").append(...routes, ...types);
});
