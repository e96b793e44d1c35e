import { queryFile } from "../base/api.js";
import { h } from "../base/dom.js";
import { t } from "../base/texts.js";
import { toastError } from "./states.js";

/** Without it, Excel reads a CSV file's UTF-8 as the machine's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";
const KEEP_MILLISECONDS = 60_000;

function downloadButton(sql, name, format) {
  const save = (file) => {
    const url = URL.createObjectURL(format === "csv" ? new Blob([BYTE_ORDER_MARK, file], { type: file.type }) : file);
    h("a", { href: url, download: `${name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(url), KEEP_MILLISECONDS);
  };
  const button = h("button", t(`download.${format}`));
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    await queryFile(sql, format).then(save, toastError);
    button.ariaBusy = null;
  };
  return button;
}

/**
 * Buttons that download all rows of a query, however few the page shows. A download goes on whatever the user does next.
 * The server keeps cells from being read as formulas.
 */
export const downloadButtons = (sql, name) => ["csv", "xlsx"].map((format) => downloadButton(sql, name, format));
