"""The colours of charts and the diagram. `templates/style.css` gives the pages the same ones."""

INK, MUTED, FAINT, WASH = "#1c2430", "#5a6574", "#d9dee5", "#f4f6f9"
BLUE, ORANGE, GREEN, RED, PURPLE = "#1f4e8c", "#b45f06", "#1e6b45", "#a32a2a", "#6b4c9a"
DARK_ORANGE = "#8f4b04"  # for text, which needs more contrast than a line
