import type { ImageFile } from "../../protocol";
import { call } from "../host";
import { attempt } from "../state";
import { baseName } from "../ui/format";
import { useCall } from "../ui/hooks";

export function Images({ images }: { images?: ImageFile[] }) {
  if (!images?.length) return null;
  return (
    <div class="images">
      {images.map((image) => (
        <Picture key={image.path} image={image} />
      ))}
    </div>
  );
}

function Picture({ image }: { image: ImageFile }) {
  const { value, error } = useCall("image", image);
  if (error)
    return (
      <span class="muted" title={error}>
        {baseName(image.path)} cannot be shown.
      </span>
    );
  return (
    <button title="Open the image" onClick={() => attempt(call("openFile", { path: image.path }))}>
      {value && <img src={value} alt={baseName(image.path)} />}
    </button>
  );
}
