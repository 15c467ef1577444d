import { init } from "../package/index.js";

const SOURCE = `func.func @square(%x: i64) -> i64 {
  %y = arith.muli %x, %x : i64
  return %y : i64
}`;

export async function use() {
  const terrace = await init();
  const { functions } = await terrace.compile(SOURCE);
  const [error] = terrace.verify(SOURCE.replace("return %y", "return %z"));
  return `${functions.square(3_000_000_000n)}, and an error on line ${error.range.start.line}`;
}
