/** Highlighting, by tokens alone: it has to work on text that does not parse, and for every dialect. */

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";

/** The first pattern that matches gives the token its style. */
type Rules = [pattern: RegExp, style: string | null][];

function language(comment: string, rules: Rules): Extension {
  const all: Rules = [
    [/^"(?:[^"\\]|\\.)*"?/, "string"],
    ...rules,
    [/^(?:true|false)\b/, "atom"],
    [/^(?:0x[\da-f]+(?!\w)|\d+(?:\.\d*(?:e[-+]?\d+)?)?)/i, "number"],
    [/^[\w$.]+/, null],
  ];
  const tokens = StreamLanguage.define({
    languageData: { commentTokens: { line: comment } },
    token(stream) {
      if (stream.match(comment)) {
        stream.skipToEnd();
        return "comment";
      }
      const rule = all.find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  });
  return [tokens, syntaxHighlighting(classHighlighter)];
}

export const mlir = language("//", [
  [/^%[\w$.-]+(?:#\d+)?/, "variableName"],
  [/^@[\w$.]*/, "className"],
  [/^\^[\w$.-]+/, "labelName"],
  [/^#[\w$.]+/, "atom"],
  [/^![\w$.]+/, "typeName"],
  [/^[a-z_]\w*\.[\w$.]+/i, "keyword"],
  [/^(?:module|func|return|call|else|do|to|step|iter_args|ins|outs|private)\b/, "keyword"],
  [/^(?:dense|affine_map|affine_set|strided|array|loc|unit)\b/, "atom"],
  [/^(?:(?:\d+|[?*]|\[\d+\])x(?![\da-f]{4}))+/, "typeName"],
  [/^(?:[su]?i\d+|[bt]?f\d+\w*|index|none|memref|tensor|vector|complex|tuple)\b/, "typeName"],
]);

export const llvm = language(";", [
  [/^%[\w$.-]+/, "variableName"],
  [/^@[\w$.-]*/, "className"],
  [/^[\w$.-]+:/, "labelName"],
  [/^[!#][\w.]+/, "atom"],
  [/^(?:i\d+|half|bfloat|float|double|ptr|void|label|token|x)\b/, "typeName"],
  [/^(?!true|false)[a-z_]\w*/, "keyword"],
]);

export const cranelift = language(";", [
  [/^(?:v|ss|gv|fn|sig|const)\d+\b/, "variableName"],
  [/^block\d+\b/, "labelName"],
  [/^\.?[if]\d+(?:x\d+)?\b/, "typeName"],
  [/^[a-z_]\w*/, "keyword"],
]);
