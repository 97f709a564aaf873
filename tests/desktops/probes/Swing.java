// The probe for Swing. ../probe.js describes the protocol.
import java.awt.Color;
import java.awt.GridLayout;
import java.awt.datatransfer.DataFlavor;
import java.awt.datatransfer.StringSelection;
import java.awt.dnd.*;
import java.awt.event.*;
import javax.swing.*;

public class Swing {
    static void report(String words) {
        System.out.println("report<" + words + ">");
    }

    static JComponent pad() {
        var pad = new JPanel();
        pad.addMouseListener(new MouseAdapter() {
            @Override public void mousePressed(MouseEvent event) {
                var keys = (event.isControlDown() ? "ctrl+" : "") + (event.isShiftDown() ? "shift+" : "");
                var button = new String[] {"left", "middle", "right"}[event.getButton() - 1];
                report("click %s%s %d at %d,%d".formatted(keys, button, event.getClickCount(), event.getX(), event.getY()));
            }
        });
        pad.addMouseWheelListener(event -> {
            int notches = event.getWheelRotation();
            report("scroll " + (event.isControlDown() ? "ctrl+" : "") + (notches < 0 ? "up " : "down ") + Math.abs(notches));
        });
        return pad;
    }

    static JComponent button(String name) {
        var button = new JButton();
        button.addActionListener(event -> report("button " + name));
        return button;
    }

    static JComponent source() {
        var source = new JPanel();
        new DragSource().createDefaultDragGestureRecognizer(source, DnDConstants.ACTION_COPY,
            event -> event.startDrag(null, new StringSelection("parcel")));
        return source;
    }

    static JComponent target() {
        var target = new JPanel();
        new DropTarget(target, new DropTargetAdapter() {
            @Override public void drop(DropTargetDropEvent event) {
                event.acceptDrop(DnDConstants.ACTION_COPY);
                try {
                    report("drop " + event.getTransferable().getTransferData(DataFlavor.stringFlavor));
                } catch (Exception error) {
                    report("drop " + error);
                }
                event.dropComplete(true);
            }
        });
        return target;
    }

    static JComponent field() {
        var field = new JTextField();
        field.addCaretListener(event -> report("text " + field.getText()));
        field.addActionListener(event -> {
            report("enter " + field.getText());
            field.setText("");
        });
        return field;
    }

    static void addShortcut(JFrame window, String name, String chord) {
        window.getRootPane().registerKeyboardAction(event -> report("shortcut " + name),
            KeyStroke.getKeyStroke(chord), JComponent.WHEN_IN_FOCUSED_WINDOW);
    }

    static void show() {
        var window = new JFrame();
        window.setLayout(new GridLayout(0, 1));
        JComponent[] areas = {pad(), button("one"), button("two"), source(), target(), field()};
        Color[] colours = {Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW, Color.CYAN, Color.MAGENTA};
        for (int i = 0; i < areas.length; i++) {
            areas[i].setBackground(colours[i]);
            window.add(areas[i]);
        }
        addShortcut(window, "ctrl+b", "ctrl B");
        addShortcut(window, "shift+F8", "shift F8");
        window.setSize(600, 420);
        window.setVisible(true);
    }

    public static void main(String[] args) {
        SwingUtilities.invokeLater(Swing::show);
    }
}
