@kept = global ptr null

declare ptr @malloc(i64)

define ptr @same(ptr %p) {
entry:
  ret ptr %p
}

define i64 @sum(i64 %n) {
entry:
  %cell = alloca ptr
  %scratch = call ptr @malloc(i64 8)
  %lost = call ptr @malloc(i64 8)
  store ptr %lost, ptr %cell
  %total = call ptr @same(ptr %scratch)
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %total
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  %again = load ptr, ptr %cell
  store ptr %again, ptr @kept
  %result = load i64, ptr %total
  ret i64 %result
}
