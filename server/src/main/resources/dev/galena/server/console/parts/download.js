import { queryCsv } from "../base/api.js";
import { h } from "../base/dom.js";
import { t } from "../base/texts.js";
import { toastError } from "./states.js";

/** Without it, Excel reads UTF-8 as the machine's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";
const KEEP_MILLISECONDS = 60_000;

/** Downloads all rows of a query, however few the page shows. The server keeps cells from being read as formulas. */
export function downloadButton(sql, name, signal) {
  const save = (csv) => {
    const url = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, csv], { type: "text/csv" }));
    h("a", { href: url, download: `${name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(url), KEEP_MILLISECONDS);
  };
  const button = h("button", t("answer.download"));
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    await queryCsv(sql, signal).then(save, toastError);
    button.ariaBusy = null;
  };
  return button;
}
