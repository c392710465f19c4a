// Compares a task of 1,000 entries with one of 20, in one window: opening it, scrolling through it, streaming into it.
import { setTimeout as sleep } from "node:timers/promises";
import { startModel, tool } from "./support/model.mjs";
import { shop } from "./support/shop.mjs";
import { VSCode } from "./support/vscode.mjs";

const code = new VSCode();
const model = await startModel();
const prose = (step) =>
  `Step ${step} reads \`src/cart.ts\` **again**:\n\n\`\`\`ts\nconst total${step} = Math.round(subtotal(lines) * 0.9);\n\`\`\`\n\n`;

async function fill(entries) {
  const steps = Array.from({ length: entries / 2 - 1 }, (_, step) => ({
    text: prose(step),
    ...tool("read_file", { path: "src/cart.ts", offset: 1 + (step % 15), limit: 1 + (step % 7) }),
  }));
  model.script(...steps, `Filled ${entries}.`);
  await code.command("Pillion: New Task");
  await code.view.locator(".welcome").waitFor();
  await code.send(`Task of ${entries} entries`);
  await code.view.getByText(`Filled ${entries}.`).waitFor({ timeout: 600_000 });
}

async function open(entries) {
  await code.command("Pillion: New Task");
  return code.view.getByRole("button", { name: `Task of ${entries} entries` }).evaluate(async (row) => {
    const start = performance.now();
    row.click();
    while (!document.querySelector(".entry")) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  });
}

/** Times each frame while the page scrolls up by step, or down again from the top. */
function frames(count, step) {
  return code.view.locator(".scroller").evaluate(
    async (scroller, [count, step]) => {
      const times = [];
      for (let last = await new Promise(requestAnimationFrame); times.length < count;) {
        if (step) scroller.scrollTop = scroller.scrollTop > 0 ? scroller.scrollTop - step : scroller.scrollHeight;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times.sort((a, b) => a - b);
    },
    [count, step],
  );
}

async function whileStreaming() {
  let measuring = true;
  async function* words() {
    yield "Streaming now.\n\n";
    for (let step = 0; measuring; step++) for (const word of prose(step).split(/(?<= )/)) yield await sleep(10, word);
  }
  model.script({ text: words() });
  await code.send("More");
  await code.view.getByText("Streaming now.").waitFor();
  const times = await frames(300, 0);
  measuring = false;
  await code.button("Stop (Escape)").waitFor({ state: "detached" });
  return times;
}

async function measure(entries) {
  const opening = await open(entries);
  const scrolling = await frames(500, 150);
  const streaming = await whileStreaming();
  const mean = (times) => times.reduce((sum, time) => sum + time) / times.length;
  const p95 = (times) => times[Math.floor(times.length * 0.95)];
  return {
    open: opening,
    "scroll frame, mean": mean(scrolling),
    "scroll frame, p95": p95(scrolling),
    "stream frame, mean": mean(streaming),
    "stream frame, p95": p95(streaming),
  };
}

try {
  const config = { model: { ...model.config, contextWindow: 10_000_000 }, maxRounds: { mcp: 1000 } };
  await code.start({ files: { ...shop, ".config/pillion/config.json": config } });
  for (const entries of [20, 1000]) await fill(entries);
  const [short, long] = [await measure(20), await measure(1000)];
  const row = (name) => ({
    "20 entries, ms": +short[name].toFixed(1),
    "1,000 entries, ms": +long[name].toFixed(1),
    ratio: +(long[name] / short[name]).toFixed(2),
  });
  console.table(Object.fromEntries(Object.keys(short).map((name) => [name, row(name)])));
} finally {
  model.stop();
  await code.stop();
}
