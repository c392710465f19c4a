import { Code } from "../ui/Code";
import { Fold } from "../ui/controls";

/** Parameters draws a tool's schema, which comes from a server and may have any shape. */
export function Parameters({ schema }: { schema: unknown }) {
  const { properties, required } = membersOf(schema);
  const parameters = Object.entries(membersOf(properties));
  return (
    <div class="parameters small">
      {parameters.length === 0 && <p class="muted">No parameters</p>}
      {parameters.map(([name, definition]) => {
        const { description } = membersOf(definition);
        return (
          <p key={name}>
            <code>{name}</code>{" "}
            <span class="muted">
              {typeOf(definition)}
              {Array.isArray(required) && required.includes(name) && ", required"}
            </span>
            {typeof description === "string" && <span class="about">{description}</span>}
          </p>
        );
      })}
      <Fold class="aside" summary="Schema">
        <Code text={JSON.stringify(schema ?? {}, null, 2)} language="json" />
      </Fold>
    </div>
  );
}

function membersOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

function typeOf(definition: unknown): string {
  const { type, enum: values, items } = membersOf(definition);
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (type === "array") return `list of ${typeOf(items)}`;
  return (
    [type]
      .flat()
      .filter((name) => typeof name === "string")
      .join(" | ") || "any"
  );
}
