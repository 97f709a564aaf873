// Takes in the files that are picked or dropped.

import { byId } from "../../common/dom.js";
import { FileChanged, copyFile } from "../../worker/blobs.js";

/**
 * Gets a file's name, and its bytes as they are now. An error says why there are none.
 * @typedef {(name: string, reading: Promise<Blob>) => Promise<void>} Opener
 */

/** A writer seldom gets in between the choosing of a file and its reading so many times running. */
const ATTEMPTS = 100;

/** @param {Opener} open */
export function acceptRecordings(open) {
    const picker = byId("file", HTMLInputElement);
    byId("open", HTMLButtonElement).onclick = () => picker.click();
    picker.onchange = () => {
        const file = picker.files?.[0];
        if (file) open(file.name, copyFile(file));
        picker.value = "";
    };

    const hint = byId("drop-hint", HTMLElement);
    addEventListener("dragover", (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        hint.hidden = false;
    });
    addEventListener("dragleave", (event) => {
        if (!event.relatedTarget) hint.hidden = true;
    });
    addEventListener("drop", (event) => {
        hint.hidden = true;
        const item = [...(event.dataTransfer?.items ?? [])].find(({ kind }) => kind === "file");
        const file = item?.getAsFile();
        if (!item || !file) return;
        event.preventDefault();
        open(file.name, readDropped(file, item.webkitGetAsEntry()));
    });
}

/**
 * @param {File} file
 * @param {FileSystemEntry | null} entry
 */
async function readDropped(file, entry) {
    if (entry?.isDirectory) throw new Error("it is a folder, so drop one recording from it");
    const fileEntry = /** @type {FileSystemFileEntry | null} */ (entry);
    if (!fileEntry) return copyFile(file);
    return copyFile(file).catch(() => readAfresh(() => new Promise(fileEntry.file.bind(fileEntry))));
}

/**
 * Chromium's other picker, whose choice can be read again after it has changed. It is offered only
 * on HTTPS and localhost.
 * @param {Opener} open
 * @returns {(() => void) | null}
 */
export function fileHandlePicker(open) {
    const { showOpenFilePicker } =
        /** @type {{showOpenFilePicker?: () => Promise<FileSystemFileHandle[]>}} */ (window);
    if (!showOpenFilePicker) return null;
    return async () => {
        const [handle] = await showOpenFilePicker().catch(() => []);
        if (handle) open(handle.name, readAfresh(handle.getFile.bind(handle)));
    };
}

/** @param {() => Promise<File>} choose */
async function readAfresh(choose) {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const blob = await choose()
            .then(copyFile)
            .catch(() => null);
        if (blob) return blob;
    }
    throw new FileChanged();
}
