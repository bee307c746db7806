import { settings, t } from "./settings.js";

/** The line in the card's footer: a notice, or else what to do next. @param {import("./session.js").Session} session */
export function advice({ sheet, message }) {
  const isOpen = Boolean(sheet?.open.length);
  const notice = message || (sheet && !isOpen && doubtAbout(sheet));
  if (notice) return { text: notice, isNotice: true };
  return { text: !sheet ? "" : isOpen ? instruction() : t("All judged. Press Enter."), isNotice: false };
}

function instruction() {
  return settings.isAdjudication
    ? t("Decide each marked row. × shows how many reviewers chose a value.")
    : t("Mark the relevant chunks and anything wrong, then press A for the rest.");
}

/** What deserves a second look once nothing is open. Enter still works. @param {import("./sheet.js").Sheet} sheet */
function doubtAbout(sheet) {
  const { judgements, claims, chunks } = sheet.card;
  const assumed = judgements.filter(
    ({ kind, value, bulk }) => kind === "support" && value === "supported" && bulk,
  );
  const helps = judgements.some(({ kind, value }) => kind === "evidence" && value !== "irrelevant");
  if (assumed.length && chunks.length && !helps)
    return t("Claims are marked supported, but no chunk is relevant. Check them, or press Enter.");
  if (assumed.some(({ index }) => claims[index].unbacked.length))
    return t("Marked supported, but no chunk has the underlined figure. Check it, or press Enter.");
  return sheet.needsVerdict
    ? t("No points to go by: press O to say whether the answer is right, then Enter.")
    : "";
}
