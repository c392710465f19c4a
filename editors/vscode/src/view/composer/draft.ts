// The message being written. It outlives the composer, which other pages replace.
import { signal } from "@preact/signals";
import type { Image } from "../../protocol";
import { kept } from "../host";

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const maxImageMiB = 20;
/** In base64, all of them must fit one message of 64 MiB. */
const maxTotalChars = 56 << 20;

export const draft = signal(kept.get().draft);
export const images = signal<Image[]>([]);

draft.subscribe((text) => kept.set({ draft: text }));

export function focusComposer(): void {
  // The composer may be drawn only by the change that is under way.
  setTimeout(() => document.getElementById("message")?.focus());
}

export function insert(word: string): void {
  if (word) draft.value += `${/\S$/.test(draft.value) ? " " : ""}${word} `;
  focusComposer();
}

/** RestoreDraft puts a message back, ahead of anything typed since. */
export function restoreDraft(text: string): void {
  draft.value = [text, draft.value].filter(Boolean).join("\n\n");
  focusComposer();
}

export async function attachImages(files: File[]): Promise<void> {
  for (const file of files) {
    if (!imageTypes.includes(file.type)) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
    if (file.size > maxImageMiB << 20) throw new Error(`${file.name} is over ${maxImageMiB} MiB. Scale it down first.`);
    const data = await base64Of(file);
    const all = [...images.value, { mime: file.type, data }];
    if (all.reduce((sum, image) => sum + image.data.length, 0) > maxTotalChars) {
      throw new Error(`With ${file.name} the images are over 42 MiB. Send it in the next message.`);
    }
    images.value = all;
  }
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
