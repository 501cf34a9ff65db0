import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
    { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.nodeBuiltin } },
    {
        // Names in a profile may hold anything, so the page never turns text into markup or code.
        files: ["report/**"],
        rules: {
            "no-eval": "error",
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({
                    property,
                })),
            ],
        },
    },
];
